# Copyright Example Ltd.

resource "flowascode_contact_flow" "line" {
	instance_id="${ var.instance }"
	name="line"
	type="CONTACT_FLOW"
	refs={
		"queue:sales"=var.live&&!var.test?one([for q in[ local.a,local.b ]:q.arn if q.n>=-1]):"${ local.prefix }/queue/${lookup({a=1},"a",2-1)}"
		"lambda:crm"=try(
				module.crm [ 0 ].arn , # while it moves
				aws_lambda_function.crm[*].arn, # the old one
		)
		"prompt:gone"=data.aws_connect_prompt.gone.arn
	}
	# @keep Sales only.
	action {
		id="route"
		update_contact_target_queue { queue_id="queue:sales" }
	}
	# @keep This action is gone, and so is its comment.
	action {
		id="old"
		invoke_lambda_function { lambda_function_arn="lambda:crm" }
	}
	depends_on=[
aws_connect_queue.sales,
			aws_connect_instance.main ]
	lifecycle {
	prevent_destroy=true # calls depend on it
	ignore_changes=[tags["owner"]] // set by finance
	}
}
data "aws_connect_prompt" "gone" {
name="Gone"
instance_id=var.instance
}
