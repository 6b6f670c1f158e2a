//! Both promises against hostile streams.
