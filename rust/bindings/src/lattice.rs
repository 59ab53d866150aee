//! `mesostruct.lattice`.

use mesostruct::lattice::Lattice;
use mesostruct::{Complex64, PeriodicBox};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::columns::{Array, Column};
use crate::runtime::{Report, run};

#[pyfunction]
fn lattice_sums(
    edges: [[f64; 2]; 2],
    order: usize,
    report: Report<'_>,
) -> PyResult<Array<'_, Complex64>> {
    let sums = run(&report, |_| Lattice::new(&PeriodicBox::new(edges)?)?.sums(order))?;
    Ok(sums.into_pyarray(report.py()))
}

#[pyfunction]
fn eisenstein<'py>(
    edges: [[f64; 2]; 2],
    n: usize,
    z: Column<'py, Complex64>,
    report: Report<'py>,
) -> PyResult<Array<'py, Complex64>> {
    let z = z.as_slice()?;
    let values = run(&report, |progress| {
        Lattice::new(&PeriodicBox::new(edges)?)?.eisenstein(n, z, progress)
    })?;
    Ok(values.into_pyarray(report.py()))
}

#[pyfunction]
fn weierstrass<'py>(
    edges: [[f64; 2]; 2],
    derivative: bool,
    z: Column<'py, Complex64>,
    report: Report<'py>,
) -> PyResult<Array<'py, Complex64>> {
    let (z, function) = (z.as_slice()?, if derivative { Lattice::wp_prime } else { Lattice::wp });
    let values =
        run(&report, |progress| function(&Lattice::new(&PeriodicBox::new(edges)?)?, z, progress))?;
    Ok(values.into_pyarray(report.py()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    crate::export!(module: lattice_sums, eisenstein, weierstrass)
}
