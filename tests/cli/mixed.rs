//! Bundles in which the languages call each other.
