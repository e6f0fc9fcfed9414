//! Exact cycle profiles and their reports.
