epochs: 40
batch_size: 4
learning_rate: 2.5e-3
weight_decay: 0.1
clip_norm: 1.0
seed: 0
accelerator: auto
precision: auto
