resource "flowascode_contact_flow" "line" {
  instance_id = var.connect_instance_id
  name        = "line"
  type        = "CONTACT_FLOW"

  action {
    id = "step"
    message_participant_iteratively {
      messages = [{ text = "Hold on." }, { prompt_id = "arn:aws:connect:eu-west-2:111122223333:instance/i/prompt/p" }]
    }
  }
}
