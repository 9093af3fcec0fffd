# Written by `connectflow emit`. The next run replaces this file.
#
# What differs between environments.

variable "connect_instance_id" {
  description = "Identifier of the Amazon Connect instance that holds these flows."
  type        = string
}
