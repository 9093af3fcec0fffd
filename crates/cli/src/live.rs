//! What the commands that read an instance share.
