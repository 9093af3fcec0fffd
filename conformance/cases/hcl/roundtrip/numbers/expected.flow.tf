# Written by connectflow. When it rewrites this file it keeps the bindings,
# the settings, and the comments that are marked @keep.

resource "flowascode_contact_flow" "_24_hours" {
  instance_id = var.connect_instance_id
  name        = "24-hours"
  type        = "CONTACT_FLOW"

  refs = {
    # TODO: no terraform address for ${cdref:lambda:lookup}.
    "lambda:lookup" = null
  }

  action {
    id   = "leading-zero"
    next = "negative"
    loop {
      loop_count = "007"
    }
    error {
      type = "NoMatchingError"
      next = "negative"
    }
  }

  action {
    id   = "negative"
    next = "huge"
    update_contact_routing_behavior {
      queue_time_adjustment_seconds = -30
    }
    error {
      type = "NoMatchingError"
      next = "huge"
    }
  }

  action {
    id   = "huge"
    next = "as-number"
    loop {
      loop_count = "9007199254740993"
    }
    error {
      type = "NoMatchingError"
      next = "as-number"
    }
  }

  action {
    id   = "as-number"
    next = "as-text"
    generic {
      type = "Loop"
      parameters = jsonencode({
        LoopCount = 3
      })
    }
    error {
      type = "NoMatchingError"
      next = "as-text"
    }
  }

  action {
    id   = "as-text"
    next = "free"
    generic {
      type = "InvokeLambdaFunction"
      parameters = jsonencode({
        InvocationTimeLimitSeconds = "8"
        InvocationType             = "SYNCHRONOUS"
        LambdaFunctionARN          = "$${cdref:lambda:lookup}"
      })
    }
    error {
      type = "NoMatchingError"
      next = "free"
    }
  }

  action {
    id   = "free"
    next = "bye"
    generic {
      type = "NotInTheCatalog"
      parameters = jsonencode({
        Nested = [
          [],
          [
            1,
            [2],
          ],
          {},
        ]
        Values = [-1, 0.25, 1e+21, -1.5e-7, true, null]
      })
    }
    error {
      type = "NoMatchingError"
      next = "bye"
    }
  }

  action {
    id = "bye"
    disconnect_participant {}
    position {
      x = -40
      y = -300
    }
  }
}
