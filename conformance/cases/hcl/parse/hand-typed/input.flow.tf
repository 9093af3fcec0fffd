// Typed by hand.
resource flowascode_contact_flow line {
  name = ("line")
  type = "CONTACT_FLOW"
  instance_id = local.instance
  description = null
  action {
    id = "say"
    next = "route"
    message_participant {
      text = <<-EOT
        Welcome.

          Prices are in $${currency}.
      EOT
    }
  }
  // @keep Sales asked for this.
  action {
    update_contact_target_queue { queue_id = aws_connect_queue.sales.arn }
    position {
      x = 1e2
      y = "-20"
    }
    id = "route"
  }
  refs = { "queue:sales": null, "queue:unused" = var.unused }
}
