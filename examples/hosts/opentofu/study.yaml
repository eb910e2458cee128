# Hosts that OpenTofu makes and destroys. Each host has a state of its own, in the folder where its scripts run.
name: opentofu
space:
  size: [small, large]
budget: 2
files: [main.tf]
hosts:
  default:
    kind: script
    env:
      TF_VAR_size: { from: size }
    create: |
      cp "$SONDE_SOURCE/main.tf" .
      tofu init -input=false
      tofu apply -auto-approve -input=false -var name="$SONDE_HOST" -var study="$SONDE_STUDY" -var expires="$SONDE_EXPIRES"
      echo "address=$(tofu output -raw address)" >> "$SONDE_OUTPUT"
    # The stand-in machine is this one. For a real one: exec ssh -o BatchMode=yes "admin@$address" sh
    exec: exec sh
    destroy: |
      if [ -f terraform.tfstate ]; then
        tofu destroy -auto-approve -input=false -var name="$SONDE_HOST" -var study="$SONDE_STUDY" -var expires="$SONDE_EXPIRES"
      fi
run: head -c 2000000 /dev/urandom | gzip > /dev/null
