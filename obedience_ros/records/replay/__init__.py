"""What the assistant would have done on a recorded drive."""


def role(setting: str) -> str:
    """The word for a setting such as `scan_topics`, in options and reports."""
    return setting.replace("_topics", "s")
