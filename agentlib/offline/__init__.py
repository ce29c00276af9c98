"""The offline model: a simulation of the Messages API that runs inside this process.

A request goes through `simulation` (the HTTP side), `fields` and `history` (is it valid?), then
`script` or `desk` (what to say), and comes back through `messages` and `stream`.
"""
