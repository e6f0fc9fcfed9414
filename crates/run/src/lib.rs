//! A running program: keys, console, faults and recordings.
