apiVersion: v2
name: digests
description: A small web service with a cache, to be tuned
version: 0.1.0
