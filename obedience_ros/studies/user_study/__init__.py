"""Within-subject studies with people: the plan, a participant's session, its blinded console, and the analysis."""
