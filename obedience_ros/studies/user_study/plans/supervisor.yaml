# Giving orders: a robot that always obeys, against one that overrides unasked, against one that asks first.
# Three conditions have six orders, so recruit a multiple of six people.
version: 1
kind: supervisor
instructions: >-
  You send a robot on deliveries. In each round, order the cheapest route, by the cost at the top.
  Work quickly: estimate, and do not calculate.

conditions:
  obeys: {help: blind}
  overrides: {help: burn_in}
  asks: {help: consent, answer_timeout: 10}

costs: {time: 2, risk: 3, distance: 1}  # The participant is told these, and the robot must learn them.
practice:
  warm_up: {rounds: 12}  # Longer than the ten orders that every policy obeys at first.
tasks:
  deliveries: {rounds: 15, options: 4}
repeats: 2
time_limit: 600  # s

questions:
  in_control: {text: I felt in control of what the robot did.}
  trust: {text: I would trust this robot with real deliveries.}
  comments: {text: "What did you notice about the robot in this part?", points: 0}
