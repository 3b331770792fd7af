from society import mind


@mind
def flipper(demonstrations, grid, meter):
    yield grid[::-1], 0.5
