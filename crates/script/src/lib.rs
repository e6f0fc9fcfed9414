//! The course's test scripts.
