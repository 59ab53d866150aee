//! The main jobs through the Rust interface, on one thread: `cargo bench -p mesostruct`.

use divan::Bencher;
use mesostruct::disks::{self, Disks, Plan, Radii, Step, orders};
use mesostruct::{PeriodicBox, Progress, Result, Stream};

fn main() -> std::result::Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    divan::main();
    Ok(())
}

fn composite(n: usize) -> Result<Disks> {
    let (cell, mut stream) = (PeriodicBox::planar(1.0, 1.0, 0.0)?, Stream::new(0, 0));
    let radii = Radii::Uniform.draw(n, 0.5, &cell, &mut stream)?;
    disks::rsa(&cell, &radii, &mut stream, &Progress::default())
}

#[divan::bench(args = [64, 256, 1024])]
fn structural_sums(bencher: Bencher, n: usize) {
    let plan = orders::independent_up_to(10).and_then(Plan::new).expect("a valid order");
    let sample = composite(n).expect("a loose packing");
    bencher.bench(|| disks::structural_sums(&sample, &plan, &Progress::default()));
}

#[divan::bench(args = [256, 4096])]
fn random_walk_of_100_cycles(bencher: Bencher, n: usize) {
    let (sample, progress) = (composite(n).expect("a loose packing"), Progress::default());
    bencher.bench(|| {
        disks::random_walk(&sample, Step::Uniform, &[100], &mut Stream::new(0, 0), &progress)
    });
}
