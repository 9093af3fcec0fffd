variable "connect_instance_id" {
  type = string
}

resource "aws_connect_hours_of_operation" "office" {
  instance_id = var.connect_instance_id
  name        = "Office hours"
  time_zone   = "UTC"

  config {
    day = "MONDAY"
    start_time {
      hours   = 9
      minutes = 0
    }
    end_time {
      hours   = 17
      minutes = 0
    }
  }
}

resource "aws_connect_queue" "eu" {
  instance_id           = var.connect_instance_id
  name                  = "Sales (EU)"
  hours_of_operation_id = aws_connect_hours_of_operation.office.hours_of_operation_id
}
