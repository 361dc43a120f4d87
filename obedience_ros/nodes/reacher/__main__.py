from obedience_ros.nodes.reacher.node import main

raise SystemExit(main())
