"""Every tuned constant of the consent policy. `python -m benchmarks.consent` judges a change to one.

Scores and gains are in units of the person's own noise β. Evidence is in nats.
"""

# The belief about the weights
FORGET = 0.002  # The share of old evidence dropped with each order.
UNIT_WINDOW = 32  # Rounds whose median spread is a feature's unit. It is the length of a stored array.
REVISION_PERIOD = 16  # Rounds between revisions of the units and the prior, after the first few.
OUTLIER_SPREAD = 50.0  # A round in which a feature spans this many units is obeyed, and not learnt from.
UNIT_JUMP = 1e3  # A unit that shrinks by more than this voids what was learnt about its feature.
SCORE_VARIANCE, GUESS_WEIGHT = 3.0, 2.0  # A first guess at |θ/β|², and how many known weights it counts for.
LIKENESS = 0.1  # With a prior mean m, the first guess at |θ/β − m|² is this × (|m|² + 1).
MAX_PRIOR = 100.0  # The most that a prior may make of a feature's usual spread.
FLATTENING = 0.3  # Predictions divide scores by √(1 + this × the weights' total variance).
PRIOR_SLIPS, PRIOR_ORDERS = 0.6, 20.0  # As if so many of so many orders had been picked at random.

# Change detection
MIN_RECORD = 10.0  # The model must once have beaten chance by this, before failing to do so means anything.
CHANGE_SUSPECTED, CHANGE_FOUND = 4.0, 8.0  # Evidence at which it stops acting unasked, and at which it learns afresh.
MIN_SURPRISES = 12  # To learn afresh also takes this many surprising orders, so that a few exceptions never do it.
RELEARNT_ORDERS = 40  # It then starts from the orders since the suspicion began, up to this many.
SLIP_ALLOWANCE = 0.1  # No one order counts for more than −log of this, since it may be a slip.

# Trust: the values on each axis of the posterior, with their prior odds. The posterior is stored in this layout.
MISSING_SHARES = {0.0: 3.0, 0.08: 1.0, 0.18: 0.9, 0.3: 0.8, 0.45: 0.7, 0.65: 0.65, 0.9: 0.6}
HIDDEN_SHARES = {0.0: 1.0, 0.04: 0.3, 0.1: 0.3, 0.25: 0.2}
CARELESS = {0.0: 0.4, 1.0: 0.6}
HIDDEN_BLUR = 1.5  # Hidden costs blur the orders, so the fitted weights are too small by this × their share.
MISSING_VARIANCE = 1.3  # The variance of an override's gain, given the order, if all of the noise is knowledge.
TRUST_DRIFT = 0.0005  # The chance, at each override in mind, that the person or the task is no longer the same.
MIN_ANSWERS = 28  # Before it may act unasked.
MAX_HIDDEN_AT_FIRST, MAX_HIDDEN, MAX_MISSING = 0.03, 0.0076, 0.35  # The expected shares must be under these.
STAKE, TRUSTED_STAKE = 28.0, 12.0  # The size assumed for a hidden cost, before and after trust is earned.
CONFIDENT, PROBATION = 0.7, 3  # After the veto of a proposal this likely to be allowed, so many must be allowed.

# The budget of questions
FREE_ORDERS = 65  # Orders after the burn-in on which questions are free.
QUESTION_SHARE, MAX_CREDIT = 0.315, 4.0  # Then each order earns this much of a question, and so many can be saved up.
MIN_PRICE, PRICE_SCALE = 0.15, 5.0  # A question's price with full credit, and the credit spent that multiplies it by e.
FADE_AFTER, FADE_DOUBLINGS = 4, 4  # After so many noes in a row, each costs twice the last, up to so many times.
MIN_CONFIDENCE, SURE = 0.35, 0.75  # The chance of being better that a proposal needs, and that voices no doubt.
MIN_GUESS = 0.2  # The same while questions are free, for a robot that may act unasked once it has earned trust.
CHECK_SHARE = 0.11  # The share of trusted overrides that are asked about all the same.
CHECK_RISK = 5.5  # With one check due, it takes an override this many times as risky as an ordinary option.
ABSENT_AFTER, ABSENT_CHARGE = 3, 3.0  # After so many questions go unanswered, each is charged as this many.
