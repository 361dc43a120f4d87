from obedience_ros.nodes.off_switch.node import main

raise SystemExit(main())
