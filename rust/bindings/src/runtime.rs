//! Running the core without the GIL: the thread pool, progress, Ctrl-C and errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mesostruct::{Error, Progress, Result, samples};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pyo3::create_exception!(
    _core,
    Refusal,
    PyValueError,
    "The core's refusal, as (message, sample or None, objects), for Python to put names to."
);

const POLL: Duration = Duration::from_millis(50);

/// Locked only while attached to Python, so never at the moment of a fork.
static POOL: Mutex<Pool> = Mutex::new(Pool { threads: 0, running: None });

struct Pool {
    /// 0 leaves the number to the environment.
    threads: usize,
    /// The pool, and the process that its threads live in.
    running: Option<(u32, Arc<ThreadPool>)>,
}

impl Pool {
    fn stop(&mut self) {
        // A forked child has the pool's locks but not its threads, so must not touch it.
        std::mem::forget(self.running.take().filter(|running| running.0 != std::process::id()));
    }
}

fn pool() -> PyResult<Arc<ThreadPool>> {
    let mut state = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) =
        state.running.as_ref().filter(|running| running.0 == std::process::id())
    {
        return Ok(pool.clone());
    }
    state.stop();
    let from_environment = ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok()?.parse().ok());
    let threads = std::iter::once(state.threads).chain(from_environment).find(|&count| count > 0);
    let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
    state.running = Some((std::process::id(), pool.clone()));
    Ok(pool)
}

#[pyfunction]
fn set_threads(threads: usize) {
    let mut state = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    state.threads = threads;
    state.stop();
}

#[pyfunction]
fn get_threads() -> PyResult<usize> {
    Ok(pool()?.current_num_threads())
}

#[pyfunction]
fn simd_width() -> usize {
    mesostruct::simd::width()
}

/// A Python callable that takes the number of samples done.
pub type Report<'py> = Bound<'py, PyAny>;

/// Runs `job` on the pool, while this thread polls signals and reports progress.
pub fn run<T: Send>(
    report: &Report,
    job: impl FnOnce(&Progress) -> Result<T> + Send,
) -> PyResult<T> {
    watch(report, &AtomicUsize::new(0), job)
}

/// The same for `count` samples side by side.
pub fn run_each<T: Send>(
    report: &Report,
    count: usize,
    job: impl Fn(usize, &Progress) -> Result<T> + Sync,
) -> PyResult<Vec<T>> {
    let finished = AtomicUsize::new(0);
    watch(report, &finished, |progress| {
        samples::map(count, |sample| {
            progress.check()?;
            job(sample, progress).inspect(|_| _ = finished.fetch_add(1, Relaxed))
        })
    })
}

/// Quick jobs report no progress of their own, so the samples `finished` count too.
fn watch<T: Send>(
    report: &Report,
    finished: &AtomicUsize,
    job: impl FnOnce(&Progress) -> Result<T> + Send,
) -> PyResult<T> {
    let (pool, progress) = (pool()?, Progress::default());
    let (py, report) = (report.py(), report.as_unbound());
    let outcome = py.detach(|| {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            let progress = &progress;
            scope.spawn(move |_| {
                drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(progress)))));
            });
            loop {
                match receiver.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| {
                        py.check_signals()?;
                        let done = progress.done().max(finished.load(Relaxed) as f64);
                        report.call1(py, (done,)).map(drop)
                    })
                    .inspect_err(|_| progress.cancel())?,
                    outcome => return PyResult::Ok(outcome.ok().and_then(std::result::Result::ok)),
                }
            }
        })
    })?;
    outcome
        .ok_or_else(|| PyRuntimeError::new_err("a bug in mesostruct: please report it"))?
        .map_err(refusal)
}

pub fn refusal(error: Error) -> PyErr {
    let (sample, error) = match error {
        Error::InSample { sample, source } => (Some(sample), *source),
        error => (None, error),
    };
    match error {
        Error::Objects { objects, fault } => Refusal::new_err((fault, sample, objects)),
        error => Refusal::new_err((error.to_string(), sample, Vec::<usize>::new())),
    }
}

/// The option that `name` stands for.
pub fn choose<T: Clone>(argument: &'static str, name: &str, options: &[(&str, T)]) -> PyResult<T> {
    let found = options.iter().find(|option| option.0 == name).map(|option| option.1.clone());
    found.ok_or_else(|| {
        let names: Vec<_> = options.iter().map(|option| option.0).collect();
        refusal(Error::argument(argument, name, format!("one of {names:?}")))
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("Refusal", module.py().get_type::<Refusal>())?;
    crate::export!(module: set_threads, get_threads, simd_width)
}
