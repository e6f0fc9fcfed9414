//! From sources in memory to a ROM with its debug map.
