from obedience_ros.nodes.assistant.node import main

raise SystemExit(main())
