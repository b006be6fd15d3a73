apiVersion: v2
name: orchard
version: 1.0.0
