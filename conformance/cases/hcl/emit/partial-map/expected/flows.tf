# Written by `connectflow emit`. The next run replaces this file.
#
# One resource for each flow, module, version and alias.

resource "flowascode_contact_flow" "closed" {
  instance_id = var.connect_instance_id
  name        = "closed"
  type        = "CONTACT_FLOW"

  action {
    id = "bye"
    disconnect_participant {}
  }
}

resource "flowascode_contact_flow" "front" {
  instance_id = var.connect_instance_id
  name        = "front"
  type        = "CONTACT_FLOW"
  description = "Costs $${5}"

  refs = {
    "flow:closed"        = flowascode_contact_flow.closed.arn
    "module:survey@live" = flowascode_contact_flow_module_alias.survey_live.arn
    "queue:sales"        = aws_connect_queue.sales.arn
  }

  action {
    id   = "route"
    next = "rate"
    update_contact_target_queue {
      queue_id = "queue:sales"
    }
    error {
      type = "NoMatchingError"
      next = "rate"
    }
  }

  action {
    id   = "rate"
    next = "close"
    invoke_flow_module {
      flow_module_id = "module:survey@live"
    }
    error {
      type = "NoMatchingError"
      next = "close"
    }
  }

  action {
    id   = "close"
    next = "bye"
    transfer_to_flow {
      contact_flow_id = "flow:closed"
    }
    error {
      type = "NoMatchingError"
      next = "bye"
    }
  }

  action {
    id = "bye"
    disconnect_participant {}
  }
}

resource "flowascode_contact_flow_module" "survey" {
  instance_id  = var.connect_instance_id
  name         = "survey"
  display_name = "After-call survey"

  refs = {
    # TODO: no terraform address for ${cdref:prompt:thanks}.
    "prompt:thanks" = null
  }

  action {
    id   = "thank"
    next = "end"
    message_participant {
      prompt_id = "prompt:thanks"
    }
    error {
      type = "NoMatchingError"
      next = "end"
    }
  }

  action {
    id = "end"
    end_flow_module_execution {}
  }
}

# Follows the module: new content gets a new version.
resource "flowascode_contact_flow_module_version" "survey" {
  instance_id            = var.connect_instance_id
  contact_flow_module_id = flowascode_contact_flow_module.survey.contact_flow_module_id
  content_hash           = flowascode_contact_flow_module.survey.content_hash

  lifecycle {
    create_before_destroy = true
  }
}

resource "flowascode_contact_flow_module_alias" "survey_canary" {
  instance_id                 = var.connect_instance_id
  contact_flow_module_id      = flowascode_contact_flow_module.survey.contact_flow_module_id
  name                        = "canary"
  contact_flow_module_version = flowascode_contact_flow_module_version.survey.version
}

resource "flowascode_contact_flow_module_alias" "survey_live" {
  instance_id                 = var.connect_instance_id
  contact_flow_module_id      = flowascode_contact_flow_module.survey.contact_flow_module_id
  name                        = "live"
  contact_flow_module_version = flowascode_contact_flow_module_version.survey.version
}
