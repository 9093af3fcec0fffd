# Copyright Example Ltd.

resource "flowascode_contact_flow" "line" {
  instance_id = var.instance
  name        = "line"
  type        = "CONTACT_FLOW"

  refs = {
    # TODO: no terraform address for ${cdref:hours:shop}.
    "hours:shop" = null
    "lambda:crm" = try(
      module.crm[0].arn,              # while it moves
      aws_lambda_function.crm[*].arn, # the old one
    )
    "queue:sales" = var.live && !var.test ? one([for q in [local.a, local.b] : q.arn if q.n >= -1]) : "${local.prefix}/queue/${lookup({ a = 1 }, "a", 2 - 1)}"
  }

  # @keep Sales only.
  action {
    id   = "route"
    next = "hours"
    update_contact_target_queue {
      queue_id = "queue:sales"
    }
    error {
      type = "NoMatchingError"
      next = "hours"
    }
  }

  action {
    id   = "hours"
    next = "ask"
    check_hours_of_operation {
      hours_of_operation_id = "hours:shop"
    }
    error {
      type = "NoMatchingError"
      next = "ask"
    }
  }

  action {
    id   = "ask"
    next = "bye"
    invoke_lambda_function {
      invocation_time_limit_seconds = 8
      invocation_type               = "SYNCHRONOUS"
      lambda_function_arn           = "lambda:crm"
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

  lifecycle {
    prevent_destroy = true            # calls depend on it
    ignore_changes  = [tags["owner"]] // set by finance
  }

  depends_on = [
    aws_connect_queue.sales,
  aws_connect_instance.main]
}

data "aws_connect_prompt" "gone" {
  name        = "Gone"
  instance_id = var.instance
}
