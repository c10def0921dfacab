tickwise: 1
name: Sheep

layers:
  grazing:
    states:
      Grazing: {logic: graze}
  danger:
    states:
      Exposed: {logic: be_eaten}
