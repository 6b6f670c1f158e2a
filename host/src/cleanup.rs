//! What must be undone even if a signal ends the process, when no destructor runs.

use std::{
    any::Any,
    collections::BTreeMap,
    marker::PhantomData,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

type Values = BTreeMap<u64, Box<dyn Any + Send>>;

static PROCESS: Mutex<Values> = Mutex::new(BTreeMap::new());

/// Owns a value that cleans up when it is dropped, such as a temporary file. That happens with
/// this, or else in [`run_all`].
///
/// A signal waits for the closures that this calls, so they must be brief. Neither they nor the
/// value's destructor may use another `Cleanup`.
pub(crate) struct Cleanup<T> {
    values: &'static Mutex<Values>,
    key: u64,
    value: PhantomData<T>,
}

impl<T: Any + Send> Cleanup<T> {
    /// Makes the value. No signal can come between that and its being owned.
    pub(crate) fn new<E>(make: impl FnOnce() -> Result<T, E>) -> Result<Self, E> {
        Self::among(&PROCESS, make)
    }

    fn among<E>(
        values: &'static Mutex<Values>,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Self, E> {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let (mut locked, key) = (lock(values), NEXT_KEY.fetch_add(1, Ordering::Relaxed));
        locked.insert(key, Box::new(make()?));
        Ok(Self { values, key, value: PhantomData })
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut values = lock(self.values);
        work(values.get_mut(&self.key).and_then(|it| it.downcast_mut()).expect("it is still owned"))
    }

    /// Hands the value to `work`, which leaves nothing to clean up.
    pub(crate) fn finish<R>(self, work: impl FnOnce(T) -> R) -> R {
        let mut values = lock(self.values);
        work(
            *values.remove(&self.key).and_then(|it| it.downcast().ok()).expect("it is still owned"),
        )
    }
}

impl<T> Drop for Cleanup<T> {
    fn drop(&mut self) {
        let mut values = lock(self.values);
        drop(values.remove(&self.key));
    }
}

/// Drops every value, for a process that is about to end. From then on any use of a [`Cleanup`]
/// waits for ever, so no other thread can leave anything new behind.
pub(crate) fn run_all() {
    close(&PROCESS);
}

fn close(values: &Mutex<Values>) {
    let mut values = lock(values);
    values.clear();
    std::mem::forget(values);
}

fn lock(values: &Mutex<Values>) -> MutexGuard<'_, Values> {
    values.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn a_file_goes_with_its_owner_or_at_the_end_unless_it_is_finished() {
    static VALUES: Mutex<Values> = Mutex::new(BTreeMap::new());
    let folder = tempfile::tempdir().unwrap();
    let file = || Cleanup::among(&VALUES, || tempfile::NamedTempFile::new_in(&folder)).unwrap();
    let count = || folder.path().read_dir().unwrap().count();
    let [dropped, finished, interrupted] = [file(), file(), file()];
    drop(dropped);
    let (_, kept) = finished.finish(|file| file.keep()).unwrap();
    assert_eq!(count(), 2);
    std::mem::forget(interrupted);
    close(&VALUES);
    assert!(count() == 1 && kept.exists() && VALUES.try_lock().is_err());
}
