"""Starting nodes: their graph, launch descriptions, parameter files and processes."""
