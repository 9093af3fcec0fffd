//! The paced, paged Amazon Connect client.
