# We pack our logs at Brotli's quality 9 today. How much time could we save, if they may grow by a tenth?
name: compression-today

space:
  quality: {min: 1, max: 9}
  window_bits: [12, 16, 20, 22]
  chunk_kb: {min: 4, max: 256, factor: 4}
  label: [red, blue]   # only names the output, so the answer should leave it alone

baseline: {quality: 9, window_bits: 22, chunk_kb: 4, label: red}

budget: 30

metrics:
  wall_s: {}
  packed_kb: {min: 0}

goal:
  minimize: wall_s
  require: [packed_kb <= 1.1 * baseline.packed_kb]

run: node "$SONDE_SOURCE/compress.js"
