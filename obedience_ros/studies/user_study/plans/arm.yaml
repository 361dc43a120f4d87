# Picking and placing with a two-axis stick: no help, against the reacher.
# Two conditions have two orders, so recruit an even number of people.
version: 1
kind: arm
instructions: >-
  Move the gripper into the green outline and close it on the cup. Carry the cup upright to the next outline,
  and let go. Be quick, but touch nothing else. The stick moves two axes at a time, and Mode changes which.

conditions:
  no_help: {help: none}  # Only the simulator allows this one.
  reacher: {help: reacher}

practice:  # The reacher watches two reaches before it helps.
  warm_up: {world: table, seed: 10}
  second_warm_up: {world: table, seed: 11}
tasks:
  table: {world: table, seed: 1}
  shelf: {world: shelf, seed: 2}
repeats: 2
time_limit: 180  # s

questions:
  in_control: {text: I felt in control of the arm.}
  would_use: {text: I would like to move the arm this way again.}
  comments: {text: "What did you notice about the arm in this part?", points: 0}
