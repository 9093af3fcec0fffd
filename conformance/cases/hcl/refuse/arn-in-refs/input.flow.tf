resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"
  refs        = { "queue:sales" = "arn:aws-us-gov:connect:us-gov-west-1:111122223333:instance/i/queue/q" }

  action {
    id = "step"
    update_contact_target_queue {
      queue_id = "queue:sales"
    }
  }
}
