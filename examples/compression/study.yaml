# How long does it take to store some logs and pack them with Brotli, and how small do they get?
name: compression

space:
  quality: {min: 1, max: 9}
  window_bits: [12, 16, 20, 22]
  chunk_kb: {min: 4, max: 256, factor: 4}
  label: [red, blue]   # only names the output, so it has no effect: see whether Sonde notices

budget: 28

metrics:
  wall_s: {}
  packed_kb: {min: 0}

run: node "$SONDE_SOURCE/compress.js"

# Its stages last a few tenths of a second, so they are looked at twice as often as usual.
telemetry: {interval: 50ms}
