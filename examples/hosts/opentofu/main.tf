variable "name" { type = string }
variable "study" { type = string }
variable "expires" { type = string }
variable "size" { type = string }

# A stand-in that needs no account and no provider. Put your cloud's machine here, with the same tags.
resource "terraform_data" "machine" {
  input = {
    address = "127.0.0.1"
    size    = var.size
    tags    = { Name = var.name, "sonde.study" = var.study, "sonde.expires" = var.expires }
  }
}

output "address" { value = terraform_data.machine.output.address }
