//! The simulation tester.
