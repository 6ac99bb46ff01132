//! Objects are known by their place in file order.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub use railyard_namespace::Domain;

/// The place of something in its [`Table`].
pub trait Id: Copy + Ord {
    fn at(index: usize) -> Self;
    fn index(self) -> usize;
}

/// The id of an object that has a name.
pub trait Named: Id + Into<Object> {
    const DOMAIN: Domain;
}

/// An object of any domain. Objects sort as their events are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Object {
    pub domain: Domain,
    pub index: u32,
}

impl Object {
    pub fn id<I: Named>(self) -> Option<I> {
        (self.domain == I::DOMAIN).then(|| I::at(self.index as usize))
    }
}

macro_rules! id {
    ($id:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Id for $id {
            fn at(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

macro_rules! domains {
    ($($domain:ident $id:ident,)*) => {
        $(
            id!($id);

            impl Named for $id {
                const DOMAIN: Domain = Domain::$domain;
            }

            impl From<$id> for Object {
                fn from(id: $id) -> Self {
                    Self { domain: Domain::$domain, index: id.0 }
                }
            }
        )*
    };
}

domains! {
    CommandStation StationId,
    Feedback FeedbackId,
    Accessory AccessoryId,
    Block BlockId,
    Train TrainId,
    Locomotive LocomotiveId,
    WagonGroup WagonGroupId,
    TrainType TrainTypeId,
    Route RouteId,
    Variable VariableId,
    Counter CounterId,
    Timer TimerId,
    Sound SoundId,
}

id!(LinkId);

/// A vector that only one kind of id can index.
#[derive(Clone, Debug)]
pub struct Table<I, T> {
    rows: Vec<T>,
    id: PhantomData<I>,
}

impl<I: Id, T> Table<I, T> {
    pub fn push(&mut self, row: T) -> I {
        self.rows.push(row);
        I::at(self.rows.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.rows.len()).map(I::at)
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.rows)
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.rows.iter()
    }

    /// A table with a row for each row of this one.
    pub fn map<U>(&self, row: impl FnMut(&T) -> U) -> Table<I, U> {
        self.rows.iter().map(row).collect()
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), id: PhantomData }
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<R: IntoIterator<Item = T>>(rows: R) -> Self {
        Self { rows: rows.into_iter().collect(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.rows[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.rows[id.index()]
    }
}
