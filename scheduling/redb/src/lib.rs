//! Text keys and values in one redb table, for Python.
//!
//! redb locks its file to one process, so each function opens the file, does one transaction and
//! closes it again. The caller serialises processes with a lock of its own.

use std::io::ErrorKind;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyOSError};
use pyo3::prelude::*;
use redb::{Builder, Database, Error, ReadOnlyTable, ReadableDatabase, ReadableTable, Table};
use redb::{TableDefinition, TableError};

/// The name carries the version of the format.
const TABLE: TableDefinition<&str, &str> = TableDefinition::new("markers_v1");
const CACHE_BYTES: usize = 4 << 20;

create_exception!(
    _native,
    DamagedError,
    PyException,
    "The file is not a redb database that can be trusted."
);

/// Tells a file that will never open again from a fault that may pass, such as a full disk.
fn to_python(error: Error) -> PyErr {
    let damaged = match &error {
        Error::Io(io) => matches!(io.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof),
        Error::Corrupted(_)
        | Error::UpgradeRequired(_)
        | Error::TableTypeMismatch(_)
        | Error::TableIsMultimap(_)
        | Error::TypeDefinitionChanged(_) => true,
        _ => false,
    };
    if damaged {
        DamagedError::new_err(error.to_string())
    } else {
        PyOSError::new_err(error.to_string())
    }
}

/// Runs `work` without the interpreter's lock.
fn guarded<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    // A panic would reach Python as a BaseException, and end the worker.
    match py.detach(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(result) => result.map_err(to_python),
        Err(_) => Err(DamagedError::new_err("redb could not read the file")),
    }
}

fn builder() -> Builder {
    let mut builder = Database::builder();
    // Without the check, redb trusts a file that was closed cleanly, whatever befell it since.
    builder
        .set_cache_size(CACHE_BYTES)
        .set_check_integrity_on_open(true);
    builder
}

fn read<T: Default + Send>(
    py: Python<'_>,
    path: &Path,
    work: impl FnOnce(&ReadOnlyTable<&'static str, &'static str>) -> Result<T, Error> + Send,
) -> PyResult<T> {
    guarded(py, || {
        // Reading alone writes nothing, so it works on a full disk. But a file that a killed
        // process left open needs a repair, which only a writer can make.
        let database: Box<dyn ReadableDatabase> = match builder().open_read_only(path) {
            Ok(database) => Box::new(database),
            Err(_) => Box::new(builder().create(path)?),
        };
        match database.begin_read()?.open_table(TABLE) {
            Ok(table) => work(&table),
            Err(TableError::TableDoesNotExist(_)) => Ok(T::default()),
            Err(error) => Err(error.into()),
        }
    })
}

fn write(
    py: Python<'_>,
    path: &Path,
    work: impl FnOnce(&mut Table<'_, &'static str, &'static str>) -> Result<(), Error> + Send,
) -> PyResult<()> {
    guarded(py, || {
        let database = builder().create(path)?;
        let transaction = database.begin_write()?;
        work(&mut transaction.open_table(TABLE)?)?;
        transaction.commit()?;
        Ok(database.close()?)
    })
}

/// The value of each key, or None.
#[pyfunction]
fn get(py: Python<'_>, path: PathBuf, keys: Vec<String>) -> PyResult<Vec<Option<String>>> {
    let mut values = read(py, &path, |table| {
        keys.iter()
            .map(|key| Ok(table.get(key.as_str())?.map(|v| v.value().to_owned())))
            .collect::<Result<Vec<_>, Error>>()
    })?;
    values.resize(keys.len(), None);
    Ok(values)
}

/// Every entry whose key starts with `prefix`, in the order of the keys.
#[pyfunction]
fn scan(py: Python<'_>, path: PathBuf, prefix: &str) -> PyResult<Vec<(String, String)>> {
    read(py, &path, |table| {
        let mut entries = Vec::new();
        for entry in table.range(prefix..)? {
            let (key, value) = entry?;
            if !key.value().starts_with(prefix) {
                break;
            }
            entries.push((key.value().to_owned(), value.value().to_owned()));
        }
        Ok(entries)
    })
}

/// Stores all the entries, or none.
#[pyfunction]
fn put(py: Python<'_>, path: PathBuf, entries: Vec<(String, String)>) -> PyResult<()> {
    write(py, &path, |table| {
        for (key, value) in &entries {
            table.insert(key.as_str(), value.as_str())?;
        }
        Ok(())
    })
}

/// Removes all the keys, or none. A key that is absent is no error.
#[pyfunction]
fn delete(py: Python<'_>, path: PathBuf, keys: Vec<String>) -> PyResult<()> {
    write(py, &path, |table| {
        for key in &keys {
            table.remove(key.as_str())?;
        }
        Ok(())
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{delete, get, put, scan, DamagedError};
}
