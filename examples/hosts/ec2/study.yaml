# UNTESTED: these scripts have never been run against AWS, only against a mock of its command.
# The worker needs the aws command with a login, an SSH agent that holds the key pair's key, and a route to the subnet.
name: ec2
space:
  type: [c7i.large, c7i.xlarge, m7i.large]
budget: 3
hosts:
  default:
    kind: script
    env:
      INSTANCE_TYPE: { from: type }
      IMAGE: resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64
      KEY_PAIR: your-key-pair
      SUBNET: subnet-0123456789abcdef0
      # It must let in SSH from the worker, and the replicas' own traffic.
      SECURITY_GROUP: sg-0123456789abcdef0
    # With the same client token, a repeated request returns the first instance and makes no second.
    create: |
      touch ordered
      id=$(aws ec2 run-instances --client-token "$SONDE_HOST" \
        --image-id "$IMAGE" --instance-type "$INSTANCE_TYPE" --key-name "$KEY_PAIR" \
        --subnet-id "$SUBNET" --security-group-ids "$SECURITY_GROUP" \
        --tag-specifications "ResourceType=instance,Tags=[{Key=sonde.host,Value=$SONDE_HOST},{Key=sonde.expires,Value=$SONDE_EXPIRES}]" \
        --query 'Instances[0].InstanceId' --output text)
      echo "$id" > id
      aws ec2 wait instance-exists --instance-ids "$id"
      aws ec2 create-tags --resources "$id" --tags "Key=sonde.study,Value=$SONDE_STUDY"
      aws ec2 wait instance-status-ok --instance-ids "$id"
      address=$(aws ec2 describe-instances --instance-ids "$id" \
        --query 'Reservations[0].Instances[0].PrivateIpAddress' --output text)
      echo "address=$address" >> "$SONDE_OUTPUT"
    exec: |
      exec ssh -o BatchMode=yes -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=known_hosts \
        -o ServerAliveInterval=10 "ec2-user@$address" sh
    # EC2 may take minutes to show a new instance. So if create was cut short before it wrote down the id, an empty
    # search is believed only after five minutes. A failure to terminate fails the script, which then runs again.
    destroy: |
      [ -e ordered ] || exit 0
      for _ in $(seq 30); do
        [ ! -s id ] || break
        found=$(aws ec2 describe-instances --filters "Name=client-token,Values=$SONDE_HOST" \
          --query 'Reservations[].Instances[].InstanceId' --output text)
        if [ -n "$found" ]; then echo "$found" > id; else sleep 10; fi
      done
      [ -s id ] || exit 0
      aws ec2 wait instance-exists --instance-ids "$(cat id)"
      aws ec2 terminate-instances --instance-ids "$(cat id)"
run: head -c 200000000 /dev/urandom | gzip > /dev/null
