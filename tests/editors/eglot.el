;;; eglot.el --- Runs in a batch Emacs, on a copy of stale-type.mlir -*- lexical-binding: t -*-

(require 'mlir-analyzer)

(defun wait-for (what condition)
  (let ((deadline (+ (float-time) 60)))
    (while (not (funcall condition))
      (when (> (float-time) deadline)
        (error "Timed out waiting for %s" what))
      (accept-process-output nil 0.05))))

(defun assert-contains (text part)
  (unless (string-match-p (regexp-quote part) text)
    (error "Expected %S in %S" part text)))

(defun go-to (part)
  (goto-char (point-min))
  (search-forward part)
  (goto-char (match-beginning 0)))

(defun request (method params)
  (jsonrpc-request (eglot-current-server) method params :timeout 60))

(find-file (getenv "MODEL"))
;; Batch mode has no command loop, and Eglot starts from that.
(run-hooks 'post-command-hook)
(wait-for "the server" #'eglot-managed-p)

(flymake-start)
(wait-for "a diagnostic" #'flymake-diagnostics)
(assert-contains (flymake-diagnostic-text (car (flymake-diagnostics))) "tensor<1x6xf32>")

(go-to "%padded")
(let ((contents (plist-get (request :textDocument/hover (eglot--TextDocumentPositionParams)) :contents)))
  ;; Without markdown-mode, Eglot takes only plain text.
  (assert-contains (plist-get contents :kind) "plaintext")
  (assert-contains (plist-get contents :value) "%padded: tensor<1x6xf32>"))

;; Point is at the start of the line, and the fault at its end.
(let ((last-nonmenu-event ?a)
      (completing-read-function
       (lambda (_prompt choices &rest _)
         (seq-find (lambda (title) (string-match-p "1x6" title)) (all-completions "" choices)))))
  (eglot-code-actions (point) (point) "quickfix" t))
(assert-contains (buffer-string) "return %result : tensor<1x6xf32>")

(eglot-shutdown (eglot-current-server))
(message "Eglot in Emacs %s: diagnostic, hover and fix work" emacs-version)
