//! What libraries keep for each machine, found by its type. Natives ask at nearly every call.

#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::Ctx;

const BUCKETS: usize = 32;

/// Invariant: each service is of the type beside it.
#[derive(Default)]
pub(crate) struct Services([Vec<(TypeId, Rc<dyn Any>)>; BUCKETS]);

impl Ctx<'_> {
    /// Keeps `service`, one of each type, for natives to find.
    pub fn provide<T: Any>(&mut self, service: T) -> Rc<T> {
        let (service, bucket) = (Rc::new(service), &mut self.services.0[bucket_of::<T>()]);
        bucket.retain(|(ty, _)| *ty != TypeId::of::<T>());
        bucket.push((TypeId::of::<T>(), service.clone()));
        service
    }

    #[inline(always)]
    pub fn service<T: Any>(&self) -> Option<Rc<T>> {
        let bucket = &self.services.0[bucket_of::<T>()];
        let (_, service) = bucket.iter().find(|(ty, _)| *ty == TypeId::of::<T>())?;
        // SAFETY: the invariant. `downcast` would ask for the type again, by a virtual call.
        Some(unsafe { Rc::from_raw(Rc::into_raw(service.clone()).cast()) })
    }

    /// The service of this type, made at first use.
    #[inline(always)]
    pub fn service_or_default<T: Any + Default>(&mut self) -> Rc<T> {
        self.service().unwrap_or_else(|| self.provide_default())
    }

    #[cold]
    fn provide_default<T: Any + Default>(&mut self) -> Rc<T> {
        self.provide(T::default())
    }
}

/// The compiler folds this to a constant.
#[inline(always)]
fn bucket_of<T: Any>() -> usize {
    struct FirstByte(u8);

    impl Hasher for FirstByte {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.first().copied().unwrap_or(0);
        }

        fn finish(&self) -> u64 {
            self.0.into()
        }
    }

    let mut hasher = FirstByte(0);
    TypeId::of::<T>().hash(&mut hasher);
    usize::from(hasher.0) % BUCKETS
}
