# Written by connectflow. When it rewrites this file it keeps the bindings,
# the settings, and the comments that are marked @keep.

resource "flowascode_contact_flow" "text" {
  instance_id  = aws_connect_instance.main.id
  name         = "text"
  display_name = "Text $${and} \"more\""
  type         = "CONTACT_FLOW"
  description  = "Line one\nline two"

  refs = {
    "queue:sales" = aws_connect_queue.sales.arn
  }

  tags = {
    "cost centre" = "$${42}"
    "in"          = "x"
  }

  lint {
    disable = ["error-branches"]
  }

  action {
    id   = "say \"hi\" #1"
    next = "keys"
    message_participant {
      text = "$${x} $$${y} %%{ if z } \"q\" \\n\n\t\u0001 😀 $"
    }
    error {
      type = "NoMatchingError"
      next = "keys"
    }
  }

  action {
    id   = "keys"
    next = "route"
    update_contact_attributes {
      attributes = {
        ""             = "f"
        "$.External.x" = "c"
        "$${k}"        = "007"
        "1st"          = "g"
        a-b            = "queue:sales"
        "for"          = "a"
        größe          = "d"
        "null"         = "b"
        "👨‍👩‍👧"            = "e"
      }
      target_contact = "Current"
    }
    condition {
      operator = "Equals"
      operands = ["007"]
      next     = "route"
    }
    condition {
      operator = "Equals"
      operands = ["$${x}"]
      next     = "route"
    }
    error {
      type = "NoMatchingError"
      next = "route"
    }
  }

  action {
    id   = "route"
    next = "bye"
    update_contact_target_queue {
      queue_id = "queue:sales"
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
