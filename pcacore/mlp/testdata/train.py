"""Reads training problems as JSON, trains each with PyTorch in float64, and prints its losses and last outputs."""

import json
import sys

import torch
from torch.nn import functional

torch.set_default_dtype(torch.float64)
ACTIVATIONS = {"none": lambda z: z, "relu": functional.relu, "leaky-relu": functional.leaky_relu}


def schedule_of(optimizer, options):
    length = options["ScheduleEpochs"]
    if options["Schedule"] == 1:
        return torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, length)
    milestones = [length // 2, 3 * length // 4] if options["Schedule"] == 2 else []
    return torch.optim.lr_scheduler.MultiStepLR(optimizer, milestones)


def train(case):
    options, layers, rows = case["Options"], case["Network"], case["Rows"]
    weights = [torch.tensor(layer["Weights"]).reshape(layer["Out"], -1).requires_grad_() for layer in layers]
    biases = [layer["Bias"] and torch.tensor(layer["Bias"], dtype=torch.float64).requires_grad_() for layer in layers]
    groups = [
        {"params": weights, "weight_decay": options["WeightDecay"]},
        {"params": [bias for bias in biases if bias is not None], "weight_decay": 0},
    ]
    if options["Optimizer"] == 2:
        optimizer = torch.optim.SGD(groups, options["LearningRate"], momentum=options["Momentum"])
    else:
        optimizer = [torch.optim.Adam, torch.optim.AdamW][options["Optimizer"]](groups, options["LearningRate"])
    schedule = schedule_of(optimizer, options)

    def forward(h, masks=None):
        for i, layer in enumerate(layers):
            if masks and i > 0:
                h = h * torch.tensor(masks[i], dtype=torch.float64).reshape(h.shape)
            h = ACTIVATIONS[layer["Activation"]](functional.linear(h, weights[i], biases[i]))
        return h

    x = torch.tensor(rows["X"]).reshape(-1, layers[0]["In"])
    row_weights = torch.ones(len(x))
    if rows["Targets"]:
        y = torch.tensor(rows["Targets"]).reshape(len(x), -1)
    else:
        y = torch.tensor(rows["Labels"])
        if options["Balanced"]:
            row_weights = (len(y) / (len(y.unique()) * torch.bincount(y)))[y]
    losses = []
    for epoch, order in enumerate(case["Orders"]):
        weights[0].requires_grad_(epoch >= options["Freeze"])
        total = 0.0
        for batch in torch.tensor(order).split(options["BatchSize"]):
            outputs = forward(x[batch], case["Masks"] and case["Masks"][epoch])
            if rows["Targets"]:
                each = functional.mse_loss(outputs, y[batch], reduction="none").mean(1)
            else:
                each = functional.cross_entropy(outputs, y[batch], reduction="none")
            optimizer.zero_grad()
            (each * row_weights[batch]).mean().backward()
            optimizer.step()
            total += each.sum().item()
        schedule.step()
        losses.append(total / len(x))
    return {"Losses": losses, "Outputs": forward(x).flatten().tolist()}


json.dump({name: train(case) for name, case in json.load(sys.stdin).items()}, sys.stdout)
