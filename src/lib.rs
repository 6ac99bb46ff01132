//! The embedding API of Railyard.
