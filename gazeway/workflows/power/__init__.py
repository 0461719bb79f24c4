"""`gazeway power`: a study piloted on simulated people, and the number of participants that it needs."""
