"""People, and whatever else moves: found in each reading, and followed by one tracker for all sensors."""
