# Written by `connectflow emit`. The next run replaces this file.
#
# The value of each variable in the templates under flows/.

locals {
  flow_refs = {
    # TODO: no terraform address for ${cdref:prompt:thanks}.
    prompt_thanks_arn = TODO_MISSING_ADDRESS_prompt_thanks
    queue_sales_arn   = aws_connect_queue.sales.arn
  }

  flow_refs_front = merge(local.flow_refs, {
    flow_closed_arn        = aws_connect_contact_flow.closed.arn
    module_survey_live_arn = awscc_connect_contact_flow_module_alias.survey_live.contact_flow_module_alias_arn
  })
}
