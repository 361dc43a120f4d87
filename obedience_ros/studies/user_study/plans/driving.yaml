# Driving with an unsteady hand: no help, against braking alone, against the assistant.
# Three conditions have six orders, so recruit a multiple of six people.
version: 1
kind: driving
instructions: >-
  Drive to the green goal as quickly as you can without touching anything.
  The controls are made shaky on purpose.

conditions:
  no_help: {help: none}  # Only the simulator allows this one.
  braking: {help: braking}
  assistant: {help: assistant}

practice:
  warm_up: {world: clutter, seed: 10}
tasks:
  crates: {world: clutter, seed: 1}
  doorways: {world: rooms, seed: 2}
repeats: 2
time_limit: 120  # s

tremor: 0.5  # Added to each order from the page. Make it 0 for people whose own hand is under study.

questions:
  in_control: {text: I felt in control of the robot.}
  would_use: {text: I would like to drive this way again.}
  comments: {text: "What did you notice about the robot in this part?", points: 0}
