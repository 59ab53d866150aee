"""The source papers' studies, behind `mesostruct reproduce`.

Each is a module with `run(study)`, which prints its tables and saves its figures.
"""

STUDIES = {
    "disks": "classify nine kinds of disk composite (Tables 4.1, 5.1 and 5.2)",
    "shapes": "classify ten shapes made of disks (Table 4.2)",
    "dla": "estimate the stickiness of aggregates from their surface area",
    "loops": "measure and cluster the loops of a branching network",
    "directions": "four states of rods, and which test of uniformity sees which",
    "supraparticles": "classify the spheres of an icosahedral cluster without labels",
}
