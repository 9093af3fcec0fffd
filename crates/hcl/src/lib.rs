//! Contact flows in and out of Terraform.
