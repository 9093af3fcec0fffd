//! An Amazon Connect server for trying, testing and measuring.
