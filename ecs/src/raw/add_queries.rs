// Modules and exports.
