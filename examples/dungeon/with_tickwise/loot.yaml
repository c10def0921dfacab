tickwise: 1
layers: {floor: {states: {Lying: {logic: lie}}}}
